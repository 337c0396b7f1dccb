# An IPython start-up file: explain a NameError in an evalkit lesson before any cell has run.
# It is installed in the environment's etc/ipython/startup, and defines no names.

try:  # noqa: SIM105
    __import__("evalkit.kernel.reminders", fromlist=["install"]).install()
except ImportError:  # IPython must still start if a checkout of evalkit has been moved.
    pass
