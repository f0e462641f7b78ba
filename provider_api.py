from impactibility.workspace.provider_tables import effectiveness, efficiency, providers

__all__ = ["effectiveness", "efficiency", "providers"]
