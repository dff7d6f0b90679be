{# The span of each numeric attribute, which divides its differences, side by side in one row. #}
{{ side_by_side("span", model.numbers, t.attributes) }}
