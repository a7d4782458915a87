"""The cache of compiled kernels."""

import os
import subprocess
import sys

HEADER = "from forest_complexity._kernels.jit import kernel, step\n"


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


def test_only_the_first_run_announces_its_compile(tmp_path):
    def said(kind, patience):
        """Each type of argument needs a compile of its own."""
        code = (
            "import numpy as np; from forest_complexity._kernels import arrays, compiler, jit\n"
            f"jit.stop_interpreting(); compiler._UNNOTICED = {patience}\n"
            f"arrays.group(np.zeros(1, np.{kind}), 1)"
        )
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True}
        process = subprocess.run([sys.executable, "-c", code], check=True, **options)
        return [line.split()[0] for line in process.stderr.decode().splitlines()]

    assert said("int32", patience=0) == ["Compiling"]
    assert said("int32", patience=0) == said("int64", patience=1000) == []
    assert said("int16", patience=0) == ["Preparing"]
