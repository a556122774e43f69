// Grass, and bare rock where it is steep, so that cuts and banks show.
shader_type spatial;

uniform sampler2D grain : filter_linear_mipmap, repeat_enable;

varying float level;

void vertex() {
	level = NORMAL.y;
}

void fragment() {
	float broad = texture(grain, UV / 90.0).r;
	float fine = texture(grain, UV / 11.0).r;
	vec3 grass = mix(vec3(0.27, 0.34, 0.22), vec3(0.39, 0.43, 0.29), broad);
	vec3 rock = mix(vec3(0.36, 0.35, 0.33), vec3(0.51, 0.49, 0.46), fine);
	vec3 color = mix(rock, grass, smoothstep(0.8, 0.9, level + 0.1 * (fine - 0.5)));
	ALBEDO = OUTPUT_IS_SRGB ? color : pow(color, vec3(2.2));
	SPECULAR = 0.1;
}
