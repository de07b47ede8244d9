"""Times rows of whole_ops.csv on the real ttnn. Arguments: the measurements' folder, a JSON file to write, the ids."""

import json
import sys
from pathlib import Path

TIMED = {"all": slice(None), "first": slice(1), "last": slice(-1, None)}


def main(silicon: str, result: str, *ids: str) -> None:
    sys.path.insert(0, silicon)
    import ttnn
    import whole_ops

    import tilewright

    device, cycles = ttnn.open_device(device_id=0, **whole_ops.DEVICE_OPTIONS), {}
    for row in (row for row in whole_ops.rows() if row["id"] in ids):
        call = whole_ops.build(row, device)
        before = len(tilewright.runs(device))
        call()
        cycles[row["id"]] = sum(run.cycles for run in tilewright.runs(device)[before:][TIMED[row["timed"]]])
        del call  # or its tensors would stay in L1 while the next row's are placed
    ttnn.close_device(device)
    Path(result).write_text(json.dumps(cycles))


if __name__ == "__main__":
    main(*sys.argv[1:])
