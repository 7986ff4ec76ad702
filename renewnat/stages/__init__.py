"""What the rules call, in their order: data, train, distill, evaluate, package and report."""
