"""Looking after what is stored: outcomes, retiring, forgetting, moving and inspecting."""
