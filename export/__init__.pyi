from .bundle import Exported as Exported
from .bundle import export_bundle as export_bundle
from .bundle import export_bundles as export_bundles
from .networks import export_networks as export_networks
from .players import fit_players as fit_players
from .releases import compare_releases as compare_releases
