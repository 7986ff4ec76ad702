"""From a config to the distinct runs that it trains, and the rows that they fill."""
