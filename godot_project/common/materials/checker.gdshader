// Bevelled tiles in two colours. The bevels are a normal map, so wrong tangents show at once.
shader_type spatial;

uniform vec3 light : source_color = vec3(0.9);
uniform vec3 dark : source_color = vec3(0.2);
uniform vec3 grout : source_color = vec3(0.1);
uniform vec2 tiles = vec2(8.0);
uniform float bevel : hint_range(0.01, 0.5) = 0.1;
uniform float roughness : hint_range(0.0, 1.0) = 0.4;

void fragment() {
	vec2 at = UV * tiles;
	vec2 cell = floor(at);
	vec2 from_middle = at - cell - 0.5;
	vec2 to_edge = 0.5 - abs(from_middle);
	// Features widen and fade as they near a pixel in size, or they would shimmer.
	vec2 pixel = fwidth(at);
	vec2 slope = (1.0 - smoothstep(vec2(0.0), bevel + pixel, to_edge)) * bevel / (bevel + pixel);
	vec2 joint = slope * slope;
	float shade = 0.93 + 0.14 * fract(sin(dot(cell, vec2(12.9, 78.2))) * 437.5);
	vec3 tile = mix(light, dark, mod(cell.x + cell.y, 2.0)) * shade;
	ALBEDO = mix(tile, grout, max(joint.x, joint.y));
	ROUGHNESS = roughness;
	// A normal map's green points towards -V.
	NORMAL_MAP = vec3(0.5 + 0.3 * slope * sign(from_middle) * vec2(1.0, -1.0), 1.0);
}
