@tool
extends Node
## The ground of styles.tscn.


func get_height(at: Vector3) -> float:
	return 0.1 * at.x + 0.4 * sin(0.5 * at.z)
