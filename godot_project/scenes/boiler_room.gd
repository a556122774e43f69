extends Node3D
## Routes the gas pipe from the wall to the burner, round whatever is in the way.

@onready var _gas: PipeSpline = $Pipes/Gas


func _ready() -> void:
	# Let physics see the colliders first.
	await get_tree().physics_frame
	var route: PackedVector3Array = _gas.find_route(_gas.points[0], _gas.points[-1])
	if not route.is_empty():
		_gas.points = route
