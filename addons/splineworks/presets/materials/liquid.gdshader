// A sight glass with liquid flowing behind it. The spline needs write_distance.
shader_type spatial;

uniform vec3 liquid : source_color = vec3(0.05, 0.45, 0.85);
uniform vec3 glass : source_color = vec3(0.74, 0.8, 0.82);
/** In metres a second. Negative runs backwards. */
uniform float speed = 1.5;
/** The distance from one ripple to the next, in metres. */
uniform float ripple_length : hint_range(0.05, 10.0) = 0.7;
uniform float glow : hint_range(0.0, 4.0) = 0.15;
/** The fraction of the length that the liquid has reached. Each spline has its own. */
instance uniform float fill : hint_range(0.0, 1.0) = 1.0;

varying vec2 along;
varying vec3 facing;

void vertex() {
	along = CUSTOM0.xy;
	facing = MODEL_NORMAL_MATRIX * NORMAL;
}

void fragment() {
	vec3 outward = normalize(facing);
	float phase = TAU * (along.x - speed * TIME) / ripple_length;
	float swirl = sin(phase + 2.0 * outward.y + sin(0.37 * phase + 3.0 * (outward.x + outward.z)));
	// Ripples fade as they near a pixel in size, or they would shimmer.
	float ripple = smoothstep(0.2, 1.0, swirl) / (1.0 + fwidth(phase));

	// The front runs ahead along the bottom of the pipe, and straightens at both ends.
	float length_in_metres = along.x / max(along.y, 1e-6);
	float behind = fill * length_in_metres - along.x;
	float slope = 0.15 * outward.y * min(1.0, 20.0 * min(fill, 1.0 - fill));
	float wet = fill >= 1.0 ? 1.0 : smoothstep(0.0, 0.02, behind - slope);
	float foam = fill >= 1.0 ? 0.0 : 1.0 - smoothstep(0.0, 0.12, behind - slope);

	vec3 flowing = mix(liquid, vec3(1.0), max(0.2 * ripple, 0.5 * foam)) * COLOR.rgb;
	float rim = pow(1.0 - clamp(dot(NORMAL, VIEW), 0.0, 1.0), 3.0);
	ALBEDO = mix(mix(0.6 * glass, flowing, wet), glass, 0.5 * rim);
	EMISSION = flowing * wet * glow;
	ROUGHNESS = 0.15;
}
