"""What every layer speaks of: graphs, weights, partitions, certificates and their checker."""
