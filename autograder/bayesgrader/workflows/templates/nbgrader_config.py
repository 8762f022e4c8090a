"""nbgrader's settings for this course. Due dates and limits are in course.toml."""

# nbgrader supplies get_config. Imported from traitlets, it would not reach formgrader.
c = get_config()  # type: ignore[name-defined]  # noqa: F821

# nbgrader's commands and formgrader's buttons use the same confined runner, and give the same
# feedback, as `bayesgrader grade`. Without these lines, students' code runs with all your rights.
c.Autograde.exporter_class = "bayesgrader.plugins.ConfinedAutograde"
c.Autograde.pre_convert_hook = "bayesgrader.plugins.expect_any_name"
c.GenerateFeedback.exporter_class = "bayesgrader.plugins.FeedbackPage"

# `nbgrader generate_assignment` and formgrader's Generate button run `bayesgrader release`.
c.GenerateAssignment.exporter_class = "bayesgrader.plugins.Release"
