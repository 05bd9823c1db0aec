"""`itinerant params`: a model's parameters, from their declarations."""

import click


@click.command("params", short_help="List a model's parameters.")
@click.argument("model")
def command(model: str) -> None:
    """List the parameters of MODEL, which is workshop, culture, dyad or ising."""
    from itinerant.model import model_named

    for group, declarations in model_named(model).description.parameters.grouped().items():
        click.secho(group, bold=True)
        for name, each in declarations.items():
            facts = (each.symbol, each.equation and f"eq {each.equation}", each.source, each.allowed)
            click.echo(f"  {click.style(name, fg='cyan')} = {each.shown_default}")
            click.echo(f"      {each.meaning}\n      {click.style('; '.join(filter(None, facts)), dim=True)}")
        click.echo()
