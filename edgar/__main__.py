"""The `edgar` command."""


def main() -> None:
    from edgar.cli.main import run

    run()


if __name__ == "__main__":
    main()
