etl_tests(derive_tests lineage/unit etl_derive)
