"""The `vln` command, and how each kind of failure leaves it."""

import os
import signal
import sys

import typer

from vln_core.errors import InputError, NodeError, VehicleError, missing_extra
from vln_core.processes import tune_memory
from vln_tools.commands import data, debugging, deploying, flying, learning, sites

app = typer.Typer(
    help="Language-guided drone flight on ROS 2.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in flying, sites, learning, deploying, debugging:
    app.registered_commands += group.app.registered_commands
app.add_typer(sites.scene_app, name="scene", help="Bring your own site.", no_args_is_help=True)
app.add_typer(
    data.app, name="data", help="Check, render or sample a dataset.", no_args_is_help=True
)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would slow torch's
    tune_memory()
    # Fast DDS writes its complaints to stdout, which is for a command's result alone.
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for request in signal.SIGINT, signal.SIGTERM:
        signal.signal(request, signal.default_int_handler)  # so that nodes are stopped
    try:
        app()
    except ModuleNotFoundError as error:
        _fail(missing_extra(error.name or ""), 2)
    except (InputError, VehicleError) as error:
        _fail(error, 2)
    except OSError as error:
        _fail(f"{error.strerror}: {error.filename}" if error.filename else error, 2)
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):  # how Ctrl-C comes out of numba's code
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt):
            raise
        _fail("", 130)
    except NodeError as error:
        _fail(error, error.status)


def _fail(error: object, status: int) -> None:
    if str(error):
        print(f"error: {error}", file=sys.stderr)
    sys.exit(status)


if __name__ == "__main__":
    main()
