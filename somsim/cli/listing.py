"""somsim list"""

from somsim.cli.arguments import Plugins


def list_kinds(plugins: Plugins = None) -> None:
    """List the kinds of model, topology, distribution, metric and observer."""
    from somsim.plugin.hooks import ROLES
    from somsim.plugin.registry import Registry
    from somsim.views.terminal import say

    registry = Registry(plugins or ())
    for role in ROLES:
        say(role, "bold")
        for kind, offers in sorted(registry.offers(role).items()):
            for provider, plugin in offers:
                purpose = (plugin.__doc__ or "").partition("\n")[0]
                say(f"  {kind} ({provider}): {purpose}")
    for provider, reason in registry.failures.items():
        say(f"The plugin {provider} failed to load: {reason}", stderr=True)
