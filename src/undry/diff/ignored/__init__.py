"""Changes under `ignoreDifferences`, which Argo CD does not see."""
