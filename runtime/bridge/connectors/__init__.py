"""Plain adapters for chat services. They keep no ledger, never retry, and never see the engine."""
