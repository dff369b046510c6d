-- The least of an ETL Automation repository: one job, which has done 2024-06-01.
CREATE TABLE ETL_Job (ETL_System, ETL_Job, Frequency, JobType, Enable, Last_JobStatus, Last_TXDate, JobSessionID);
INSERT INTO ETL_Job VALUES ('BIL', 'LOAD_CDR', '0', 'D', '1', 'Done', '2024-06-01', 7);
CREATE TABLE ETL_Job_Source (Source, ETL_System, ETL_Job, Conv_File_Head);
INSERT INTO ETL_Job_Source VALUES ('CDR', 'BIL', 'LOAD_CDR', 'CDR');
CREATE TABLE ETL_Job_Dependency (ETL_System, ETL_Job, Dependency_System, Dependency_Job);
CREATE TABLE ETL_Job_Stream (ETL_System, ETL_Job, Stream_System, Stream_Job);
