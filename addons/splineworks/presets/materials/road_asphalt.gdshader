// Asphalt with lane markings where U is 0 to 1, and a gravel verge beyond.
// There is one dash to each repeat of V, so the layer's texture_length spaces them.
shader_type spatial;

uniform vec3 asphalt : source_color = vec3(0.25, 0.255, 0.27);
uniform vec3 paint : source_color = vec3(0.9, 0.89, 0.84);
uniform vec3 verge : source_color = vec3(0.52, 0.48, 0.41);
uniform int lanes : hint_range(1, 8) = 2;
/** As a fraction of the road's width. */
uniform float line_width : hint_range(0.0, 0.1) = 0.022;
/** The painted fraction of a line between lanes. */
uniform float dash : hint_range(0.0, 1.0) = 0.45;
uniform sampler2D grain : filter_linear_mipmap_anisotropic, repeat_enable;

// The part of a pixel that a band covers, so that distant lines fade and do not shimmer.
float band(float from_middle, float width, float pixel) {
	float covered = min(from_middle + 0.5 * pixel, 0.5 * width)
			- max(from_middle - 0.5 * pixel, -0.5 * width);
	return clamp(covered / pixel, 0.0, 1.0);
}

void fragment() {
	vec2 pixel = max(fwidth(UV), 1e-5);
	// Whole multiples of V keep chunks and loops seamless.
	float fine = texture(grain, UV * vec2(3.0, 4.0)).r;
	float patches = texture(grain, UV * vec2(0.7, 1.0)).r;
	float count = float(lanes);
	float lane = UV.x * count;
	float from_middle = abs(UV.x - 0.5);

	float edges = band(from_middle - 0.5 + 2.0 * line_width, line_width, pixel.x);
	float divider = clamp(round(lane), 1.0, max(count - 1.0, 1.0)) / count;
	float dashes = band(UV.x - divider, line_width, pixel.x) * step(1.5, count);
	dashes *= dash < 1.0 ? band(fract(UV.y) - 0.5, dash, pixel.y) : 1.0;
	float tyres = 0.5 - 0.5 * cos(2.0 * TAU * lane);

	vec3 colour = asphalt * (0.62 + 0.6 * fine + 0.25 * patches - 0.1 * tyres);
	colour = mix(colour, paint * (0.8 + 0.3 * fine), max(edges, dashes));
	float gravel = smoothstep(-pixel.x, pixel.x, from_middle - 0.5 - 0.02 * (patches - 0.5));
	ALBEDO = mix(colour, verge * (0.45 + 1.1 * fine), gravel);
	ROUGHNESS = mix(0.9 - 0.1 * tyres, 1.0, gravel);
	SPECULAR = 0.25;
}
