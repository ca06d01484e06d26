"""A price list, the user's own or a cloud's, as prices per chip and hour."""
