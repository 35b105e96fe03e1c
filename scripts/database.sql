-- docker-compose.yml gives this to PostgreSQL's first start. Sightline's user owns its database
-- and nothing else, and the superuser is left with no way in from the network.
\getenv password POSTGRES_PASSWORD
CREATE USER sightline PASSWORD :'password';
CREATE DATABASE sightline OWNER sightline;
ALTER USER postgres PASSWORD NULL;
