extends MeshSpline
## Carries crates. They are only distances, which one call turns into the instances of a MultiMesh.

const SPEED: float = 2.0
const GAP: float = 1.3

@export var crate: Mesh

var _crates: MultiMeshInstance3D = MultiMeshInstance3D.new()
var _distances: PackedFloat32Array = []


func _ready() -> void:
	_crates.multimesh = MultiMesh.new()
	_crates.multimesh.mesh = crate
	_crates.position.y = 0.5 * crate.get_aabb().size.y
	add_child(_crates)


func _process(delta: float) -> void:
	for index: int in _distances.size():
		_distances[index] += SPEED * delta
	if _distances.is_empty() or _distances[-1] > GAP:
		_distances.append(0.0)
	while _distances and _distances[0] >= get_length():
		_distances.remove_at(0)
	sample_into(_crates.multimesh, _distances)
