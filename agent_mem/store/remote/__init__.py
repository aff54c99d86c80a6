"""Moving commits to and from a remote. `transfer`, `urls` and `project_origin` serve the layers above."""
