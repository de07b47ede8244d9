class FastOperation:
    def __call__(self):
        pass


class Operation:
    def __call__(self):
        pass
