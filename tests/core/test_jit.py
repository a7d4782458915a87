"""The cache of compiled kernels."""

import subprocess
import sys

HEADER = "from forest_complexity._core.jit import kernel, step\n"


def test_a_cached_kernel_follows_a_change_to_a_callee_in_another_folder(tmp_path):
    package = tmp_path / "toy"
    (package / "nested").mkdir(parents=True)
    caller = "from ..middle import middle\n@kernel\ndef outer():\n    return middle()\n"
    middle = "from toy.callee import inner\n@step\ndef middle():\n    return inner()\n"
    (package / "nested" / "caller.py").write_text(HEADER + caller)
    (package / "middle.py").write_text(HEADER + middle)
    for answer in ("1", "22"):
        (package / "callee.py").write_text(f"{HEADER}@step\ndef inner():\n    return {answer}\n")
        command = [sys.executable, "-c", "from toy.nested.caller import outer; print(outer())"]
        assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == answer
