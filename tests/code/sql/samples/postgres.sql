--
-- PostgreSQL database dump
--
\restrict abc123
SET statement_timeout = 0;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE DATABASE shop WITH TEMPLATE = template0 ENCODING = 'UTF8';
\connect shop
CREATE EXTENSION IF NOT EXISTS citext WITH SCHEMA public;
CREATE TYPE public.mood AS ENUM ('sad', 'ok');
CREATE FUNCTION public.log_order() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE who text;
BEGIN
  SELECT email INTO STRICT who FROM customers WHERE id = NEW.customer_id;
  IF who IS NOT NULL THEN
    UPDATE orders SET status = 'seen' WHERE id = NEW.id;
  END IF;
  RETURN NEW;
END;
$$;
CREATE TABLE public.Customers (
    id integer NOT NULL,
    email character varying(80) NOT NULL
);
ALTER TABLE public.customers OWNER TO postgres;
CREATE TABLE public.orders (
    id integer NOT NULL,
    customer_id integer,
    status character varying(20) DEFAULT 'new'::character varying NOT NULL,
    CONSTRAINT positive CHECK ((id > 0))
);
COMMENT ON COLUMN public.orders.status IS 'Café''s state; of it';
CREATE SEQUENCE public.order_ids AS integer START WITH 1 NO MINVALUE CACHE 1;
ALTER SEQUENCE public.order_ids OWNED BY public.orders.id;
ALTER TABLE public.customers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.customers_id_seq START WITH 1
);
CREATE VIEW public.open_orders AS
 SELECT o.id, o.status AS state FROM public.orders o WHERE ((o.status)::text = 'new'::text);
COPY public.customers (id, email) FROM stdin;
1	o'brien; DROP TABLE orders;
\.
ALTER TABLE ONLY public.customers ADD CONSTRAINT customers_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.orders ADD CONSTRAINT orders_pk PRIMARY KEY (id);
CREATE UNIQUE INDEX by_status ON public.orders USING btree (status, customer_id DESC);
CREATE TRIGGER t AFTER INSERT OR DELETE ON public.orders FOR EACH ROW EXECUTE FUNCTION log_order();
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT fk FOREIGN KEY (customer_id) REFERENCES public.customers(id) ON DELETE CASCADE;
CREATE POLICY p ON public.orders FOR SELECT USING (true);
GRANT SELECT, INSERT, DELETE ON TABLE public.orders TO app;
