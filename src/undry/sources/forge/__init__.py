"""The APIs of forges. `interface` says what each kind's module provides, and `finder` picks the kind."""
