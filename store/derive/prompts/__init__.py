"""What a raw prompt holds: other agents' proposals, JSON, and what differs from another."""
