import shutil
import zipfile


def test_the_wheel_holds_every_file_and_reads_by_itself(root, python, tmp_path, examples, quadratic):
    source = tmp_path / "source"
    shutil.copytree(
        root, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "*venv*")
    )
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    assert built.returncode == 0, built.stderr
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 100e6
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)

    def files(folder):
        return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}

    expected = files(source / "src")
    for name in ("hub_configs", "modeling", "processing", "scripts"):
        expected |= {name / file for file in files(source / name)}
    assert files(site / "glyphwise") == expected

    program = "import sys, glyphwise.scripts.cli as cli; print(cli.__file__); cli.main()"
    done = python("-c", program, "read", quadratic, cwd=site)
    assert done.stdout.splitlines() == [str(site / "glyphwise/scripts/cli.py"), examples[quadratic]]
