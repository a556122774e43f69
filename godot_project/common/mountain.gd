@tool
extends CollisionShape3D
## Fills an empty height map with a mountainside, a gorge and a spur.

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


func _height_at(x: float, z: float) -> float:
	var side: float = 0.3 * (110.0 - z) + 0.0012 * pow(minf(z, 0.0), 2.0)
	var gorge: float = -19.0 * exp(-pow((x - 12.0 - 6.0 * sin(z / 30.0)) / 17.0, 2.0))
	var spur: float = 22.0 * exp(-pow((x - 84.0) / 22.0, 2.0)) * smoothstep(130.0, 30.0, z)
	return side + gorge + spur + 7.0 * _noise.get_noise_2d(x, z)
