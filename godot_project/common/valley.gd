@tool
extends "height_map.gd"
## Fills an empty height map with a valley, ringed by hills that hide its edges.

## Knolls in the railway's way, each as x, z, radius and height.
const KNOLLS: Array[Vector4] = [
	Vector4(27, -11, 12, 7), Vector4(-76, -16, 19, 10), Vector4(8, -98, 22, 15)
]


func _height_at(x: float, z: float) -> float:
	var rim: float = smoothstep(75.0, 190.0, Vector2(x + 5.0, z + 25.0).length())
	var height: float = rim * (20.0 + 14.0 * _noise.get_noise_2d(x, z))
	for knoll: Vector4 in KNOLLS:
		height += knoll.w * exp(-Vector2(x - knoll.x, z - knoll.y).length_squared() / knoll.z ** 2)
	return height
