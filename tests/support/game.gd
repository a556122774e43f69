extends SceneTree
## Runs the suites as a game.

const Runner := preload("res://tests/support/runner.gd")


func _initialize() -> void:
	root.add_child(Runner.new())
