# For .github/workflows/ of a project whose tests launch kernels through ttnn. It needs no card.
name: kernels
on: [push, pull_request]

jobs:
  tilewright:
    runs-on: ubuntu-24.04
    env:
      TILEWRIGHT_CACHE: ${{ github.workspace }}/.kernel-cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: .kernel-cache
          key: kernels-${{ github.sha }}
          restore-keys: kernels-
      - name: Install
        env:
          # A repository variable: the URL of Tilewright's wheel, or git+ and that of its repository.
          TILEWRIGHT_SOURCE: ${{ vars.TILEWRIGHT_SOURCE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y gcc-riscv64-unknown-elf libstdc++-12-dev-riscv64-cross libc6-dev-riscv64-cross \
            libelf-dev libdw-dev libjansson-dev libxxhash-dev libsleef-dev
          pip install "$TILEWRIGHT_SOURCE" torch pytest pytest-xdist
          tilewright doctor
      - name: Test
        run: pytest --tilewright --tilewright-seeds=3 -n auto
