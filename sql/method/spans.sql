{# The span of each numeric attribute, which divides its differences, side by side in one row. #}
{% from "method/formulas/scales.sql" import side_by_side %}
{{ side_by_side("span", model.numbers, t.attributes) }}
