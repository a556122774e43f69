extends PipeSpline
## Fills with liquid from its first end.

const SPEED: float = 2.5

var _flowed: float = 0.0


func _process(delta: float) -> void:
	_flowed = minf(_flowed + SPEED * delta, get_length())
	set_instance_shader_parameter(&"fill", _flowed / maxf(get_length(), 0.01))
