"""What each picture shows. The painters put it on paper, on a page or on a terminal."""
