"""Agent Skills: installing them, and letting the agents that they are enabled for read them."""
