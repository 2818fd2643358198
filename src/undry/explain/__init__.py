"""Questions about a Fleet: where a value comes from, and who uses a file.

No answer is inferred from how Helm or Kustomize ought to merge. Likeness only nominates a line. The line is then edited
in memory, and it counts only if the edit shows in the output.
"""
