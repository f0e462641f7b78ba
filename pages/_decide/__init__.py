"""Parts of the pages that lead from a capacity to a decision, and to its evaluation."""
