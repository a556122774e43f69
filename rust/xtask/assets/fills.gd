extends RefCounted
## Waits for the current scene's fills. They take real time, in which nothing else may move on.


static func finish(tree: SceneTree) -> void:
	tree.paused = true
	for fill: PipeFill in tree.current_scene.find_children("*", "PipeFill"):
		while fill.get_progress() < 1.0:
			await tree.physics_frame
	tree.paused = false
