"""`itinerant params`: a model's parameters, from their declarations."""

import click


@click.command("params", short_help="List a model's parameters.")
@click.argument("model")
@click.option("--agent-class", metavar="FILE.py:Class", help="Also list this agent class's parameters.")
@click.option("--world-class", metavar="FILE.py:Class", help="Also list this world class's parameters.")
def command(model: str, agent_class: str | None, world_class: str | None) -> None:
    """List the parameters of MODEL: workshop, culture, dyad, ising, a gallery model, or FILE.py[:Class]."""
    from itinerant.model.user_code import find_classes, find_model, loading_once

    with loading_once():
        described = find_model(model).with_classes(
            find_classes(agent_class, "--agent-class"), find_classes(world_class, "--world-class")
        )
    for group, declarations in described.description.parameters.grouped().items():
        click.secho(group, bold=True)
        for name, each in declarations.items():
            facts = (each.symbol, each.equation and f"eq {each.equation}", each.source, each.allowed)
            click.echo(f"  {click.style(name, fg='cyan')} = {each.shown_default}")
            click.echo(f"      {each.meaning}\n      {click.style('; '.join(filter(None, facts)), dim=True)}")
        click.echo()
