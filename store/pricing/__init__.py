"""What a call cost: vendors, their list prices, and the user's own."""
