"""A run in any format: plain, frozen data in the words that users see."""
