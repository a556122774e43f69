@tool
extends "height_map.gd"
## Fills an empty height map with a mountainside, a gorge and a spur.


func _height_at(x: float, z: float) -> float:
	var side: float = 0.3 * (110.0 - z) + 0.0012 * pow(minf(z, 0.0), 2.0)
	var gorge: float = -19.0 * exp(-pow((x - 12.0 - 6.0 * sin(z / 30.0)) / 17.0, 2.0))
	var spur: float = 22.0 * exp(-pow((x - 84.0) / 22.0, 2.0)) * smoothstep(130.0, 30.0, z)
	return side + gorge + spur + 7.0 * _noise.get_noise_2d(x, z)
