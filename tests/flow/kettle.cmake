etl_tests(kettle_tests kettle etlflow etl_transfer_rig)
