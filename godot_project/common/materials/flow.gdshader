// Pulses that run from one end of a pipe to the other. Meant for UV_NORMALIZED.
shader_type spatial;

uniform vec3 colour : source_color = vec3(0.1, 0.9, 1.0);
uniform float pulses = 14.0;
uniform float pulses_per_second = 0.8;

void fragment() {
	float pulse = pow(fract(UV.y * pulses - TIME * pulses_per_second), 3.0);
	ALBEDO = colour * 0.1;
	ROUGHNESS = 0.15;
	EMISSION = colour * (0.25 + 1.6 * pulse) * (0.4 + 0.6 * dot(NORMAL, VIEW));
}
