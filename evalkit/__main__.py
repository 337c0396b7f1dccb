"""`python -m evalkit`."""

from evalkit.cli import app

if __name__ == "__main__":
    app(prog_name="evalkit")
