@tool
extends CollisionShape3D
## Fills an empty height map from `_height_at`, so that no scene has to hold the heights.

const SIDE: int = 385

var _noise: FastNoiseLite = FastNoiseLite.new()


func _enter_tree() -> void:
	var map: HeightMapShape3D = shape
	if map.map_width == SIDE:
		return
	var heights: PackedFloat32Array = []
	for row: int in SIDE:
		for column: int in SIDE:
			heights.append(_height_at(column - (SIDE - 1) / 2.0, row - (SIDE - 1) / 2.0))
	map.map_width = SIDE
	map.map_depth = SIDE
	map.map_data = heights


func _height_at(_x: float, _z: float) -> float:
	return 0.0
