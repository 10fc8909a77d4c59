import subprocess
import sys


def test_the_package_runs_as_the_command():
    run = subprocess.run([sys.executable, "-m", "atomic_schemas", "lint", "Unknown"], capture_output=True, text=True)
    assert run.returncode == 2
    assert "Unknown" in run.stderr
