"""What growing networks share: their options, their graph, their counters and their learner."""
