"""`completion`."""

from __future__ import annotations

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and ids.

    \b
      bash, in ~/.bashrc:   eval "$(edgar completion bash)"
      zsh, in ~/.zshrc:     eval "$(edgar completion zsh)"
      fish, in config.fish: edgar completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    root = click.get_current_context().find_root().command
    click.echo(completer(root, {}, "edgar", "_EDGAR_COMPLETE").source())
