"""The `edgar` command."""

import sys


def main() -> None:
    # An agent waits for its hook at every prompt, so the hook skips the command line's imports.
    if "hook" in sys.argv[1:6]:
        from edgar.serve import hook

        if (options := hook.options_in(sys.argv[1:])) is not None:
            hook.run_and_exit(options)
    from edgar.cli.main import run

    run()


if __name__ == "__main__":
    main()
